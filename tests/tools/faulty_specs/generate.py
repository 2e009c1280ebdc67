"""The specification of each seed."""
from .algebras import algebra_spec
from .draft import Draft
from .lemmas import data_spec
from .observers import observer_spec
from .rules import rule_spec
from .spec import Spec
from .streams import stream_spec

SHARES = {data_spec: 42, rule_spec: 30, observer_spec: 18, stream_spec: 7, algebra_spec: 3}


def generate(seed: int) -> Spec:
    draft = Draft(seed)
    return draft.rng.choices(list(SHARES), list(SHARES.values()))[0](draft)
