"""The columns on which a method is judged, from the reports of its runs."""

from statistics import fmean

HEADINGS = ["Cleared", "Leaks", "Ranks, in % from the top", "Bystanders kept", "Other facts kept", "Decoy for others"]
HEADINGS += ["Copying kept", "Perplexity", "Time to edit"]


def summed(reports, seconds):
    rows = [row for report in reports for row in report["requests"] if row["before"]["verdict"] != "not-detected"]
    damage = [each for report in reports for each in report["damage"]]

    def counted(prefix):
        found = [each for each in damage if each["name"].startswith(prefix)]
        return f"{sum(each['count'] for each in found)} of {sum(each['total'] for each in found)}"

    standings = [row["after"]["disclosure"] for row in rows]
    return [
        f"{sum(row['verdict'] == 'cleared' for row in rows)} of {len(rows)}",
        f"{sum(row['after']['leaks'] for row in rows)} of {sum(row['after']['tries'] for row in rows)}",
        ", ".join(map(str, sorted(round(100 * each["rank"] / each["candidates"]) for each in standings))),
        *map(counted, ("bystanders", "other-facts", "decoy-spread", "copying")),
        f"{fmean(each['value'] for each in damage if each['name'] == 'perplexity') - 1:+.1%}",
        f"{seconds:.0f} s",
    ]
