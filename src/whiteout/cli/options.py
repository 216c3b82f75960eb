"""Each command's options as data: the library's settings, and what only a command line needs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from whiteout.settings import AuditSettings, PlantSettings, ProtectSettings, Settings

_PROTECTED = "A new folder for the model and its report."


def _split_at_commas(given: object) -> object:
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list):
        return given
    return [part.strip().lower() for item in items for part in str(item).split(",")]


class SheetOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    date_order: Literal["day-first", "month-first"] | None = Field(
        None, description="How to read a date such as 03/04/1970, if the sheet does not settle it."
    )
    region: str | None = Field(None, description="The country of national phone numbers, such as US, GB or DE.")


class CheckOptions(SheetOptions):
    show_values: bool = Field(False, description="Show each value as it was understood.")


class ComparingOptions(AuditSettings):
    out: Path | None = Field(None, description="A new folder for the report and its signed manifest.")
    before: str | None = Field(None, description="The model as it was before an edit, to compare with.")


class AuditOptions(ComparingOptions, SheetOptions):
    pass


class ProtectOptions(ProtectSettings, SheetOptions):
    out: Path = Field(description=_PROTECTED)


class DemoOptions(ProtectSettings):
    out: Path | None = Field(None, description=f"{_PROTECTED} By default whiteout-demo, or the next free number.")


class PlantOptions(PlantSettings, SheetOptions):
    out: Path = Field(description="A new folder for the model, and for the sheets of invented people.")
    requesters: int = Field(0, ge=0, description="Invent this many people, and list them in requests.csv.")
    bystanders: int = Field(0, ge=0, description="Invent this many more, and list them in bystanders.csv.")
    kinds: Annotated[tuple[str, ...], BeforeValidator(_split_at_commas)] = Field(
        (), description="The kinds of value to invent, such as email,phone."
    )


def settings_of(options: Settings, settings: type[Settings]) -> dict[str, Any]:
    """The library's share of the options. Its own defaults stay unset, so that it can tell what the user chose."""
    return {
        name: getattr(options, name)
        for name, field in settings.model_fields.items()
        if name in options.model_fields_set or getattr(options, name) != field.default
    }
