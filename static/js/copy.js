// A button with data-copy="ID" copies the text of that field.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  let copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  if (!copied) {
    // Plain HTTP has no clipboard API, and the older way can only copy what is on the page.
    field.closest("details").open = true;
    field.select();
    copied = document.execCommand("copy");
  }
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});
