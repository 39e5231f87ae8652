from typing import Any

from django import forms
from django.conf import settings

from engine.claude.request import EFFORTS
from engine.errors import BadInput
from replays.models.policies import MAX_NAME
from replays.selectors.spending import dollars
from replays.services.policies import Draft, prompt_cleaned


def _models() -> list[tuple[str, str]]:
    return [
        (name, f"{name} · {dollars(price.input)} in, {dollars(price.output)} out")
        for name, price in settings.MODEL_PRICES.items()
    ]


class DraftForm(forms.Form):
    prompt = forms.CharField(
        help_text="Say how to play. The rules, the seat’s view and the reply’s format are added.",
        widget=forms.Textarea({"rows": 18}),
    )
    model = forms.ChoiceField(choices=_models, help_text="Prices are for a million tokens.")
    effort = forms.ChoiceField(
        choices=[(name, name.title()) for name in EFFORTS],
        help_text="More thinking is slower and costs more.",
    )

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)

    def clean_prompt(self) -> str:
        try:
            return prompt_cleaned(self.cleaned_data["prompt"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def draft(self) -> Draft:
        data = self.cleaned_data
        return Draft(data["prompt"], data["model"], data["effort"])


class NewPolicyForm(DraftForm):
    name = forms.CharField(
        max_length=MAX_NAME, help_text="Spectators see it, and it can’t be changed later."
    )


class EditPolicyForm(DraftForm):
    based_on = forms.IntegerField(widget=forms.HiddenInput)
