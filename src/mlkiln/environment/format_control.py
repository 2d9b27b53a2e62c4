"""pip's --only-binary and --no-binary, where a later word overrules an earlier one."""

from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

ALL = ":all:"
_NONE = ":none:"


@dataclass
class FormatControl:
    only_binary: set[str] = field(default_factory=set)
    no_binary: set[str] = field(default_factory=set)

    def apply(self, option: str, value: str) -> None:
        chosen, other = self.no_binary, self.only_binary
        if option == "only-binary":
            chosen, other = other, chosen
        words = value.replace(",", " ").split()
        while ALL in words:
            other.clear()
            chosen.clear()
            chosen.add(ALL)
            del words[: words.index(ALL) + 1]
            if _NONE not in words:
                return
        for word in words:
            if word == _NONE:
                chosen.clear()
            else:
                other.discard(canonicalize_name(word))
                chosen.add(canonicalize_name(word))

    def needs_wheel(self, name: str) -> bool:
        return name in self.only_binary or (ALL in self.only_binary and name not in self.no_binary)

    def needs_source(self, name: str) -> bool:
        return name in self.no_binary or (ALL in self.no_binary and name not in self.only_binary)
