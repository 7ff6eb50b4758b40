"""What a namespace means to a pod, and the few that an unknown one could be."""

from hybrid_render.model.pattern import NeedleIndex, any_glob_matches, needle_of
from hybrid_render.model.surroundings import Enforced, Surroundings
from hybrid_render.policy.model import NamespaceRule, Policy

# No glob but `*` matches it, so it stands for every namespace that nothing names.
ANY_OTHER = "\0"


class Namespaces:
    """`default` is the namespace of objects that name none, if it is known."""

    def __init__(self, policy: Policy, surroundings: Surroundings, default: str | None) -> None:
        self._policy = policy
        self._surroundings = surroundings
        self._rules = NeedleIndex(
            (needle_of(glob), number) for number, rule in enumerate(policy.namespaces) for glob in rule.globs
        )
        self.for_unnamed = [default] if default else self._one_of_each_effect()

    def enforced_on(self, namespace: str, runtime_class: str) -> tuple[Enforced, ...]:
        enforced = self._surroundings.enforced_on(namespace, runtime_class)
        if not (rule := self._rule_for(namespace)):
            return enforced
        name = "its namespace" if namespace == ANY_OTHER else f"the namespace {namespace}"
        return (Enforced(f"{name} (rule at {rule.location})", rule.node_selector, is_by_api_server=False), *enforced)

    def _rule_for(self, namespace: str) -> NamespaceRule | None:
        rules = (self._policy.namespaces[number] for number in sorted(self._rules.find(namespace)))
        return next((rule for rule in rules if any_glob_matches(rule.globs, namespace)), None)

    def _one_of_each_effect(self) -> list[str]:
        """Namespaces that the same rules match, and that enforce the same, place every pod alike."""
        by_rules = [rule.match.namespaces for rule in self._policy.workloads if rule.match.namespaces]
        index = NeedleIndex((needle_of(glob), number) for number, globs in enumerate(by_rules) for glob in globs)
        # A glob matches its own text, so each can stand for the namespaces that it names.
        named = [glob for globs in (*by_rules, *(rule.globs for rule in self._policy.namespaces)) for glob in globs]
        named += (name for name, namespace in self._surroundings.namespaces.items() if namespace.enforced)
        by_effect: dict[object, str] = {}
        for name in (ANY_OTHER, *named):
            matching = frozenset(number for number in index.find(name) if any_glob_matches(by_rules[number], name))
            enforced = tuple(each._replace(origin="") for each in self.enforced_on(name, ""))
            by_effect.setdefault((matching, enforced), name)
        return list(by_effect.values())
