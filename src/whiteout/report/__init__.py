"""Results in; JSON, CSV and HTML out. Nothing here knows about models, and nothing here judges."""

from whiteout.report.files import write_report
from whiteout.report.json_text import to_json
from whiteout.report.records import write_records

__all__ = ["to_json", "write_records", "write_report"]
