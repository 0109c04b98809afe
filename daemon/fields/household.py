"""What the config says of the owner."""

from dataclasses import dataclass, field

from scanward.daemon.config.settings import Config


@dataclass(frozen=True)
class Household:
    """The owner's names and addresses, and the words that earn each label."""

    owner: list[str] = field(default_factory=list)
    rules: list[tuple[str, list[str]]] = field(default_factory=list)

    @classmethod
    def of(cls, config: Config) -> "Household":
        """The household that a config describes."""
        owner = config.owner.names + config.owner.addresses
        return cls(owner, [(rule.label, rule.words) for rule in config.rule])
