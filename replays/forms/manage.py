from django import forms

from replays.models.episodes import Episode, Visibility


class EpisodeForm(forms.Form):
    title = Episode._meta.get_field("title").formfield(
        help_text="With none, the episode goes by the policies that play."
    )
    visibility = forms.ChoiceField(
        label="Who can watch", choices=Visibility.choices, widget=forms.RadioSelect
    )
