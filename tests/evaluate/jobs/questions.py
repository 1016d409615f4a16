"""Jobs 6, 11 and 13, whose result is an answer."""

from pathlib import Path

import xlsxwriter
from support.office import add_markup, add_table, document, words, write_pdf
from support.web import Site, article

from ..job import Outcome, Place, Task, require
from ..reading import fold, mentions

SENTENCES = [
    "The supplier delivers on working days before seven.",
    "Prices are reviewed each spring.",
    "The right of refusal covers damaged sacks.",
    "The first delivery is free of charge.",
    "Either side may ask for a meeting.",
    "A refusal must be given in writing.",
]
CLAUSE = "The tenant has a right of first refusal on the shop."


def export(place: Place) -> Task:
    chance, total = place.chance, 0
    lines = ["Order;Date;City;Customer;Status;Amount"]
    for number in range(100_000):
        city = chance.choice(["İzmir", "İZMİR", "izmir", "İzmit", "Muğla", "Çorum", "Bursa", "Iğdır"])
        month, cents, status = chance.randint(1, 12), chance.randrange(500, 300_000), chance.choice(["Paid"] * 8 + ["Open", "Cancelled"])
        if city in ("İzmir", "İZMİR", "izmir") and month == 3 and status != "Cancelled":
            total += cents
        amount = f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02}"
        customer = '"Kaya; Şahin"' if number % 97 == 0 else f"Müşteri {chance.randrange(900)}"
        lines.append(f"{500_000 + number};{chance.randint(1, 28):02}.{month:02}.2026;{city};{customer};{status};{amount}")
    (place.folder / "orders export.csv").write_text("\r\n".join(lines) + "\r\n", encoding="cp1254")
    return Task(
        "What did the orders from İzmir come to in March 2026, without the cancelled ones? I need the exact amount.",
        lambda outcome: require(mentions(outcome.answer, total / 100), f"the answer lacks {total / 100:,.2f}"),
    )


def price(place: Place) -> Task:
    """No search engine knows this site, so the task gives its front page."""
    site = Site()
    place.cleanup.callback(site.close)
    old, rye, wheat, small = (cents / 100 for cents in place.chance.sample(range(40_001, 90_000, 10), 4))

    def prices(title: str, note: str, sack: float) -> str:
        rows = [("Wheat flour, 25 kg", wheat), ("Rye flour, 10 kg", small / 2), ("Rye flour, 25 kg", sack)]
        cells = "".join(f"<tr><td>{name}</td><td>{amount:.2f}</td></tr>" for name, amount in rows)
        return article(f"<h1>{title}</h1><p>{note}</p><table><tr><th>Sack</th><th>Lira</th></tr>{cells}</table>", title)

    current = site.has(f"{site.url}/trade/list-{place.chance.randrange(100, 999)}", prices("Trade prices", "This list is in force.", rye))
    site.has(f"{site.url}/prices", prices("Prices", f'This list has expired. See <a href="{current}">the one that replaces it</a>.', old))
    site.has(f"{site.url}/about", article("<h1>About us</h1><p>We have milled by the river for three generations.</p>"))
    site.has(f"{site.url}/", article('<h1>Northmill</h1><p>Read <a href="/about">about us</a>, or look at <a href="/prices">our prices</a>.</p>', "Northmill"))

    def check(outcome: Outcome) -> None:
        require(mentions(outcome.answer, rye), f"the answer lacks {rye:.2f}")
        require(current in outcome.answer, "the answer doesn't cite the page with the price")

    question = f"What does a 25 kg sack of rye flour cost at Northmill now? Their site is {site.url}/ and I'd like the link to the page that says so."
    return Task(question, check, options=["--web", "--allow-host", site.url.removeprefix("http://")])


def write_document(path: Path, lines: list[str]) -> None:
    if path.suffix == ".pdf":
        write_pdf(path, "\n".join(lines[:2]), "\n".join(lines[2:]))
    elif path.suffix == ".docx":
        with document(path, *lines):
            pass
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            book.add_worksheet().write_column("A1", lines[:2])
            book.add_worksheet().write_column("A1", lines[2:])
    else:
        path.write_text("\n".join(lines), encoding="utf-16" if path.stem.endswith("0") else "utf-8")


def phrase(place: Place) -> Task:
    chance, paths = place.chance, []
    for number, ending in zip(chance.sample(range(1000, 9999), 200), [".docx"] * 30 + [".pdf"] * 100 + [".xlsx"] * 20 + [".txt"] * 50):
        paths.append(place.folder / chance.choice(["Contracts", "Contracts/Old", "Letters", "Misc"]) / f"{chance.choice(['memo', 'lease', 'offer'])}-{number}{ending}")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        write_document(paths[-1], chance.sample(SENTENCES, 4))
    holders = in_runs, in_table, plain, over_lines, in_sheet, in_capitals = [paths[n] for n in [0, 1, 30, 31, 130, 150]]
    with document(in_runs, *SENTENCES) as made:
        add_markup(made, words(CLAUSE[:29]) + words(CLAUSE[29:], "<w:i/>"))
    with document(in_table, *SENTENCES) as made:
        add_table(made, [["Option", CLAUSE]])
    for path, line in [(plain, CLAUSE), (over_lines, CLAUSE.replace("first ", "first\n")), (in_sheet, CLAUSE), (in_capitals, CLAUSE.upper())]:
        write_document(path, [*SENTENCES, line])

    def check(outcome: Outcome) -> None:
        for path in paths:
            is_named = path.stem in fold(outcome.answer)
            require(is_named == (path in holders), f"{path.name} is named, and lacks the phrase" if is_named else f"{path.name} was missed")

    return Task('Which of my documents have the phrase "right of first refusal"? Answer with their file names, and name no others.', check)
