"""What a made paper calls itself, and what its title should be."""

from made.voice import Voice
from scanward.daemon.fields.sorts import Sort, general_sort, positions_by_kind, sorts

_MOST_WORDS = 5


def some_sort(voice: Voice, kind: str | None, general_share: float = 0.15) -> Sort:
    """Choose a sort of a kind. Those that are listed first are the commonest."""
    members = [sorts()[at] for at in positions_by_kind()[kind]]
    if members[0].is_general and voice.often(general_share):
        return members[0]
    return voice.chance.choices(members, [1 / (rank + 3) for rank in range(len(members))])[0]


class Naming:
    """Words a paper's heading, and notes the fair titles in `truth`, the best one first."""

    def __init__(self, voice: Voice, sort: Sort, truth: dict[str, list[str]]) -> None:
        self._voice, self._sort, self._truth = voice, sort, truth
        self._names = sort.names.get(voice.language, sort.names["en"])

    def some_word(self) -> str:
        """Give a word of the paper's text. Only the English ones of a sort are known, so others have few of them."""
        is_telling = self._voice.often(0.45 if self._voice.language == "en" else 0.15)
        return self._voice.chance.choice(self._sort.about.split()) if is_telling else self._voice.some_word()

    def leave_unheaded(self) -> None:
        """Note that the paper has no heading, so that its sort must name it."""
        general = general_sort(self._sort.kind)
        self._truth["title"] = [self._names[0]]
        if general.is_general and general.kind != "letter":
            self._truth["title"].append(general.name_in(self._voice.language))
        if self._sort.is_general and self._sort.kind == "letter":
            self._truth["title"] = []

    def heading(self, brand: str, share: float = 0.85) -> str:
        """Word a heading, for some `share` of the papers. Few real ones are exactly a name from the list."""
        voice, chance = self._voice, self._voice.chance
        self.leave_unheaded()
        if not voice.often(share):
            return ""
        heading = chance.choice(self._names)
        if len(self._truth["title"]) > 1 and not self._sort.is_general and voice.often(0.2):
            return voice.cased(self._truth["title"][-1])  # a bare one, which the sort's name betters
        words = heading.split()
        if len(words) > 2 and voice.often(0.2):
            del words[chance.randrange(1, len(words) - 1)]
        if voice.often(0.35):
            extra = chance.choice([self.some_word(), self.some_word(), brand.split()[0]])
            words = [extra, words[0].lower(), *words[1:]] if voice.often(0.7) else [*words, extra]
        elif voice.language == "en" and voice.often(0.12):
            words = ["Your", words[0].lower(), *words[1:]]
        if len(words) < _MOST_WORDS and voice.often(0.08):
            words = [*words, voice.word("common", 3), str(voice.some_day().year)]
        heading = voice.cased(" ".join(words))
        self._truth["title"] = [heading, *self._truth["title"][:1]]
        return heading
