"""What is on the page, and the rules and lineups that it stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import BaseModel, Field

from whosup.engine.loading import load, with_settings
from whosup.errors import Refused
from whosup.formula.link import FormulaFault
from whosup.lab.scene.lineup import Lineup, line_up
from whosup.lab.scene.reading import Scene, read_scene
from whosup.rules.fields import whole
from whosup.rules.rule import Rule
from whosup.text import lines
from whosup.web.workshop import parties

Text = Annotated[str, Field(max_length=1024 * 1024)]


class RuleDraft(BaseModel):
    rule: Text
    text: Text
    party: Text = ""
    settings: dict[Text, Text] = {}
    """Those that differ from the text's defaults."""
    compare: Text = ""
    action: Text = ""
    span: Text = ""
    width: int = Field(420, ge=240, le=900)
    """Of a chart."""


@contextmanager
def at(field: str) -> Iterator[None]:
    """A refusal's source is the field of the page that it belongs beside."""
    try:
        yield
    except Refused as error:
        raise Refused(error.cause, field, error.line) from None


@dataclass(frozen=True)
class Bench:
    """A draft with all that it needs from the store, since a worker never opens that."""

    draft: RuleDraft
    other_text: str | None = None
    saved_text: str | None = None
    """The text of the rule that the draft began as."""
    against: tuple[str, str] | None = None
    """The name and the text of a rule that a question has picked, in place of the compared one."""

    @property
    def edited(self) -> bool:
        return self.saved_text is not None and lines(self.saved_text.strip()) != lines(
            self.draft.text.strip()
        )

    @cached_property
    def written(self) -> Rule:
        """The rule as its text has it."""
        with at("text"):
            return load(self.draft.text, f"{self.draft.rule} (edited)" if self.edited else self.draft.rule)

    @cached_property
    def typed(self) -> dict[str, str]:
        """An edit to the text may have taken away a setting that had been moved."""
        return {name: text for name, text in self.draft.settings.items() if name in self.written.settings}

    @cached_property
    def rule(self) -> Rule:
        written = self.written
        with at("settings"):
            return with_settings(written, written.read_settings(self.typed))

    @cached_property
    def other_rule(self) -> Rule | None:
        with at("compare"):
            return None if self.other_text is None else load(self.other_text, self.draft.compare)

    @cached_property
    def _whole_scene(self) -> Scene:
        rule = self.rule
        return replace(read_scene(self.draft.party, "party", lambda _: rule, whole=True), rule=rule)

    @cached_property
    def scene(self) -> Scene:
        return parties.for_rule(self._whole_scene, self.rule, self.other_rule)

    @property
    def _actions(self) -> list[str]:
        return self.draft.action.split(",") if self.draft.action.strip() else []

    @cached_property
    def lineup(self) -> Lineup:
        try:
            return replace(line_up(self.scene, None, self.typed, self._actions), edited=self.edited)
        except FormulaFault as fault:
            # It is nobody's stats that are at fault.
            raise Refused(fault.cause, "settings" if self.typed else "text") from None
        except Refused as error:
            raise Refused(
                error.cause, error.source or ("action" if self._actions else "party"), error.line
            ) from None

    @cached_property
    def other(self) -> Lineup | None:
        """The same party under the compared rule."""
        return self._under(self.other_rule) if self.other_rule else None

    @cached_property
    def rival(self) -> Lineup | None:
        """The same party under the rule that a question has picked, or else under the compared rule."""
        if self.against is None:
            return self.other
        name, text = self.against
        return self._under(load(text, name))

    def _under(self, rule: Rule) -> Lineup:
        scene = self._whole_scene
        try:
            return line_up(scene, rule, {}, self._actions)
        except Refused as error:
            raise Refused(
                f"under {rule.name}, {error.cause}", error.source or "compare", error.line
            ) from None

    def span_under(self, rule: Rule) -> int | None:
        """The span is typed in the draft's counts or rounds, and another rule's may be neither."""
        if not (typed := self.draft.span.strip()):
            return None
        with at("span"):
            span = whole(typed, "the span", low=0)
        return -(-span * rule.clock.round_length // self.rule.clock.round_length)
