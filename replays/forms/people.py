from django import forms


class TokenForm(forms.Form):
    name = forms.CharField(
        label="Name of a new token",
        label_suffix="",
        max_length=60,
        widget=forms.TextInput({"placeholder": "What it is for, such as “notebook”"}),
    )
