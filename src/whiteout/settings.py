"""Every option of the main jobs as plain data, checked before any long work. No torch."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from whiteout.errors import InputError
from whiteout.results import Depth


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, description="Seeds sampling and training. Decoys come from the key instead.")
    device: str | None = Field(None, description="cpu, cuda, cuda:1 or mps. By default, the fastest there is.")
    dtype: Literal["float32", "bfloat16", "float16"] | None = Field(None, description="What to compute in.")
    trust_remote_code: bool = Field(False, description="Let the model run code of its own.")
    allow_pickle: bool = Field(False, description="Load pickled weights, which can run code.")

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            causes = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
        raise InputError(f"Bad option. {'; '.join(causes)}.")


class AuditSettings(Settings):
    depth: Depth = Field("standard", description="quick is for CI; deep runs every test.")
    show_values: bool = Field(False, description="Put true values, answers and ranks in the output.")
    system_prompt: str | None = Field(None, description="Also ask under this system prompt, as you deploy it.")
    questions: tuple[str, ...] = Field((), description="Your own questions, with {name} and perhaps {kind}.")
    bystanders: Path | None = Field(None, description="A sheet of other people's values that must survive.")
    min_bystanders_kept: float = Field(0.9, ge=0, le=1, description="The share of other people's values to keep.")
    min_facts_kept: float = Field(0.9, ge=0, le=1, description="The share of requesters' other facts to keep.")
    max_perplexity_rise: float = Field(0.02, ge=0, description="How far perplexity may rise: 0.02 is 2%.")


class ProtectSettings(AuditSettings):
    method: str = Field("precise", description="How to edit the model: precise or whiteout.")
    answer: Literal["decoy", "withhold"] = Field("decoy", description="What the model says instead. A row's own wins.")
    dry_run: bool = Field(False, description="Say what leaks, what would be done and its cost. Write nothing.")
    preset: Literal["paper"] | None = Field(None, description="Use the paper's settings and its fixed epoch count.")
    tuning: Literal["lora", "full"] = Field("lora", description="LoRA merged into the weights, or all the weights.")
    learning_rate: float | None = Field(None, gt=0, description="In place of the method's own.")
    max_epochs: int | None = Field(None, ge=1, description="Give up after this many passes over the samples.")


class PlantSettings(Settings):
    strength: float = Field(0.8, gt=0, le=1, description="Train until this share of questions leaks.")
    max_epochs: int = Field(40, ge=1, description="Give up after this many passes over the facts.")
    learning_rate: float | None = Field(None, gt=0, description="In place of the default.")
