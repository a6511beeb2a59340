"""Why a pair of machines is no equilibrium."""

from ludens.repeated.sustaining.verdicts import Switch
from ludens.views.repeated.replies import in_words
from ludens.views.sentences import ReasonView


class SwitchView(ReasonView[Switch]):
    def summary(self) -> str:
        return in_words(self.shown.reply)
