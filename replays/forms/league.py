from django import forms

from replays.forms.fields import ranged
from replays.services.league import MAX_EPISODES


class OrderForm(forms.Form):
    episodes = ranged(forms.IntegerField, "Episodes", 1, MAX_EPISODES)


class EntryForm(forms.Form):
    version = forms.IntegerField()
    withdraw = forms.BooleanField(required=False)
