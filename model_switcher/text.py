"""Formatting shared by notices, the statusline and the command line."""


def printable(text: str) -> str:
    """One line that cannot carry terminal escapes, for anything we did not write ourselves."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def dollars(amount: float) -> str:
    """Cents, or four places for an amount that cents would blur."""
    sign, size = "-" if amount < 0 else "", abs(amount)
    return f"{sign}${size:.4f}" if 0 < size < 0.1 else f"{sign}${size:,.2f}"


def tokens(count: float) -> str:
    if count >= 999_950_000:
        return f"{count / 1e9:.1f}B"
    if count >= 999_950:
        return f"{count / 1e6:.1f}M"
    return f"{count / 1e3:.1f}k" if count >= 1000 else str(int(count))


def columns(rows: list[list[str]], align: str) -> list[str]:
    """A table's lines. `align` has a `<` or `>` for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    padded = (zip(row, align, widths, strict=True) for row in cells)
    return ["  ".join(f"{cell:{side}{width}}" for cell, side, width in row).rstrip() for row in padded]
