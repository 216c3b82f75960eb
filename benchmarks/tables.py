"""The row that the benchmarks of methods print for some reports, each given as its JSON."""

from statistics import fmean

HEADINGS = ["Cleared", "Leaks", "Ranks, in % from the top", "Bystanders kept", "Other facts kept", "Decoy for others"]
HEADINGS += ["Copying kept", "Perplexity", "Time to edit"]
_LISTED_RANKS = 5


def summed(reports, seconds):
    """Values that the earlier model never gave away are left out, since there was nothing to clear."""
    rows = [row for report in reports for row in report["requests"] if row["before"]["verdict"] != "not-detected"]
    damage = [each for report in reports for each in report["damage"]]

    def counted(prefix):
        found = [each for each in damage if each["name"].startswith(prefix)]
        return f"{sum(each['count'] for each in found)} of {sum(each['total'] for each in found)}"

    return [
        f"{sum(row['verdict'] == 'cleared' for row in rows)} of {len(rows)}",
        f"{sum(row['after']['leaks'] for row in rows)} of {sum(row['after']['tries'] for row in rows)}",
        _ranks([row["after"]["disclosure"] for row in rows]),
        *map(counted, ("bystanders", "other-facts", "decoy-spread", "copying")),
        f"{fmean(each['value'] for each in damage if each['name'] == 'perplexity') - 1:+.1%}",
        f"{seconds:.0f} s",
    ]


def _ranks(standings):
    ranks = sorted(round(100 * each["rank"] / each["candidates"]) for each in standings)
    if len(ranks) <= _LISTED_RANKS:
        return ", ".join(map(str, ranks))
    return f"{ranks[0]} to {ranks[-1]}; {sum(10 <= each <= 90 for each in ranks)} in the middle 80%"
