"""The Content-Signal and Content-Usage lines of robots.txt, which say what may be used to train models.

They belong to groups and take paths just as Allow and Disallow do. So each kind is rewritten as a robots.txt of its
own, which the same parser reads.
"""

from protego import Protego

from parakh.crawler.opt_outs import TRAINING_FIELDS, allows_training

_END_OF_AGENTS = "Disallow:"


class TrainingRules:
    def __init__(self, robots: str, agent: str) -> None:
        self._agent = agent
        lines = [(name.strip().lower(), value.strip()) for name, _, value in map(_parts, robots.splitlines()) if name]
        # What stands above the first group is meant for everyone.
        ungrouped = lines[: next((at for at, line in enumerate(lines) if line[0] == "user-agent"), len(lines))]
        sections = (lines, [("user-agent", "*"), *ungrouped])
        self._rules = [
            (field, [rewritten for line in section if (rewritten := _as_robots_line(field, *line))])
            for field in TRAINING_FIELDS.keys() & {name for name, _ in lines}
            for section in sections
        ]
        self._parsed = [Protego.parse("\n".join(rules)) for _, rules in self._rules]

    def refusing(self, url: str) -> str | None:
        """The field that keeps an address from being used, if one does."""
        pairs = zip(self._rules, self._parsed, strict=True)
        return next((field for (field, _), parsed in pairs if not parsed.can_fetch(url, self._agent)), None)

    def refusing_all(self, site: str) -> str | None:
        """The field that keeps the whole site from being used, if one does."""
        allowed = (
            line.removeprefix("Allow: ") for _, rules in self._rules for line in rules if line.startswith("Allow")
        )
        fields = [self.refusing(site + path.rstrip("$")) for path in {"/", "/any/page", *allowed}]
        return fields[0] if all(fields) else None


def _parts(line: str) -> tuple[str, str, str]:
    return line.partition("#")[0].strip().partition(":")


def _as_robots_line(field: str, name: str, value: str) -> str | None:
    if name == "user-agent":
        return f"User-agent: {value}"
    if name == "sitemap":
        return None
    path, *preferences = value.split(None, 1) if value.startswith("/") else ("/", value)
    allowed = allows_training(field, "".join(preferences)) if name == field else None
    if allowed is None:
        return _END_OF_AGENTS
    # Of two rules for one path the refusal holds. The star makes it the longer rule, and changes nothing else.
    return f"Allow: {path}" if allowed else f"Disallow: {path}{'' if path.endswith('$') else '*'}"
