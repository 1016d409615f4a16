"""Jobs 9 and 10."""

import io
import wave
from collections import Counter, defaultdict
from pathlib import Path, PurePath
from random import Random

from PIL import Image, ImageOps
from support.office import pack, write_pdf

from ..job import Outcome, Place, Task, require
from ..reading import fold

STEMS = ["report", "Untitled", "IMG", "fatura", "download", "Menü final", "statement", "notes"]
KINDS = {".pdf": "documents", ".txt": "documents", ".csv": "documents", ".png": "pictures", ".jpg": "pictures", ".zip": "archives", ".wav": "sound"}
ORIENTATION, CHANGED, EXIF, TAKEN = 0x0112, 0x0132, 0x8769, 0x9003


def write_download(path: Path, chance: Random) -> None:
    text, ending = f"Reference {chance.randrange(10**11, 10**12)}", path.suffix.lower()
    if ending == ".pdf":
        write_pdf(path, text)
    elif ending == ".zip":
        pack(path, {"readme.txt": text})
    elif ending in (".png", ".jpg"):
        Image.frombytes("RGB", (16, 16), chance.randbytes(768)).save(path)
    elif ending == ".wav":
        with wave.open(str(path), "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(chance.randbytes(800))
    else:
        path.write_text(f"{text}\n")


def downloads(place: Place) -> Task:
    chance = place.chance
    paths = [place.folder / f"{chance.choice(STEMS)} {n}{chance.choice([*KINDS, '.PDF', '.JPG'])}" for n in range(440)]
    for path in paths:
        write_download(path, chance)
    # A name with "(1)" may be another file of the same size, and a true copy may have any name.
    for n, path in enumerate(chance.sample(paths, 60)):
        if n < 15:
            write_download(path.with_stem(f"{path.stem} (1)"), chance)
        else:
            path.with_stem(f"{path.stem} (1)" if n < 45 else f"attachment {n}").write_bytes(path.read_bytes())

    def check(outcome: Outcome) -> None:
        contents, kept, homes = set(outcome.before.values()), Counter(), defaultdict(set)
        for name, content in outcome.after.items():
            path = PurePath(name)
            if content in contents and "duplicates" not in map(fold, path.parent.parts):
                require(path.parent.parts, f"{name} is in no folder")
                require(path.suffix.lower() in KINDS, f"{name} lost its ending")
                kept[content] += 1
                homes[path.suffix.lower()].add(path.parent)
        for name, content in outcome.before.items():
            require(kept[content] == 1, f"{kept[content]} copies of {name} are outside Duplicates")
        for ending, folders in homes.items():
            require(len(folders) == 1, f"the {ending} files are spread over {len(folders)} folders")
            require(all(KINDS[other] == KINDS[ending] for other in homes if homes[other] == folders), f"the {ending} files are among another kind")

    words = (
        "Tidy my downloads into folders by type: documents, pictures, archives and so on. "
        "Where files are exact copies, sort one and put the others in a folder called Duplicates. Delete nothing."
    )
    return Task(words, check, moves=True)


def looks(content: bytes) -> tuple[tuple[int, int], bytes]:
    """The size as shown, and the colours of a coarse grid."""
    shown = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")
    return shown.size, shown.resize((4, 4), Image.BOX).tobytes()


def photos(place: Place) -> Task:
    chance, months = place.chance, {}
    (place.folder / "From the phone").mkdir()
    for n in range(12):
        # The camera and the phone count alike, so two names come twice.
        name = f"IMG_{4100 + n}.JPG" if n < 8 else f"From the phone/IMG_{4098 + n}.JPG"
        month, tags = chance.randint(5, 8) if n not in (6, 8) else 7, Image.Exif()
        tags[ORIENTATION] = 6 if n % 4 == 1 else 1
        if n != 3:
            tags[CHANGED], tags[EXIF] = "2026:12:01 08:00:00", {TAKEN: f"2026:{month:02}:{chance.randint(1, 28):02} 14:30:00"}
        months[name] = f"2026-{month:02}" if n != 3 else "No date"
        picture = Image.frombytes("RGB", (4, 3), chance.randbytes(36)).resize((640, 480) if n == 2 else (1200, 900), Image.BILINEAR)
        picture.save(place.folder / name, exif=tags, quality=92)

    def check(outcome: Outcome) -> None:
        copies = {name: looks(content) for name, content in outcome.new(".jpg", ".jpeg", ".png", ".webp").items()}
        for name, month in months.items():
            size, colours = looks(outcome.before[name])
            own = [copy for copy, (_, other) in copies.items() if max(abs(a - b) for a, b in zip(colours, other)) < 12]
            require(len(own) == 1, f"{name} has {len(own)} upright copies")
            require(fold(month) in map(fold, PurePath(own[0]).parent.parts), f"the copy of {name} is not in {month}")
            wanted = [side * min(1, 800 / max(size)) for side in size]
            require(all(abs(a - b) <= 1 for a, b in zip(copies[own[0]][0], wanted)), f"the copy of {name} has the wrong size")

    words = (
        "Make copies of all my photos, the phone's too, shrunk to 800 pixels on the longer side where they are larger. "
        'Sort the copies into folders by the month they were taken, like "2026-07", or "No date". Leave the originals where they are.'
    )
    return Task(words, check)
