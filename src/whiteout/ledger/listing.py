"""What the ledger's commands return."""

from datetime import datetime
from typing import Literal

from whiteout.results import SCHEMA_VERSION, Result, Row, Verdict

# model-rejected: the request passed, but in a model that must not be deployed.
State = Literal["passing", "failing", "model-rejected", "purged"]


class Run(Result):
    number: int
    command: str
    created: datetime
    whiteout_version: str
    depth: str
    method: str | None
    exit_code: int
    model: str
    weights_sha256: str | None
    tokenizer_sha256: str | None
    chat_template_sha256: str | None
    before_weights_sha256: str | None


class Listed(Row):
    verdict: Verdict  # the latest
    state: State
    verified_by: str | None
    received: datetime
    purged: datetime | None
    run: int  # that gave the verdict


class Listing(Result):
    schema_version: int = SCHEMA_VERSION
    requests: list[Listed]
    runs: list[Run]


class Purged(Result):
    schema_version: int = SCHEMA_VERSION
    purged: list[str]  # the ids that these requests go by from now on
