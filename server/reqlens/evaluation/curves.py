"""Draws learning curves as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 380, 56, 100, 20, 48
_COLOURS = ("#0969da", "#bf3989", "#9a6700", "#57606a")


def svg(curves: Mapping[str, Sequence[tuple[int, float]]]) -> str:
    """Each curve is a learner's F1 by number of answers."""
    budgets = sorted({answers for points in curves.values() for answers, _ in points})

    def x(answers: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * answers / max(budgets[-1], 1), 1)

    def y(f1: float) -> float:
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * f1 / 100, 1)

    def text(at_x: float, at_y: float, words: object, anchor: str, colour: str = "#24292f") -> str:
        place = f'x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{colour}"'
        return f"<text {place}>{escape(str(words))}</text>"

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for f1 in range(0, 101, 20):
        parts.append(f'<path d="M{x(0)} {y(f1)}H{x(budgets[-1])}" stroke="#d8dee4"/>')
        parts.append(text(x(0) - 8, y(f1) + 4, f1, "end"))
    parts += [text(x(answers), y(0) + 18, answers, "middle") for answers in budgets]
    parts += [
        text(x(budgets[-1] / 2), _HEIGHT - 8, "answers", "middle"),
        text(6, y(50) + 4, "F1", "start"),
    ]
    label_y = 0.0
    by_height = sorted(zip(curves.items(), _COLOURS, strict=False), key=lambda c: -c[0][1][-1][1])
    for (name, points), colour in by_height:
        line = " ".join(f"{x(answers)},{y(f1)}" for answers, f1 in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x(a)}" cy="{y(f1)}" r="3" fill="{colour}"/>' for a, f1 in points]
        label_y = max(y(points[-1][1]) + 4, label_y + 15)
        parts.append(text(x(budgets[-1]) + 10, label_y, name, "start", colour))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n"
    )
