"""The report's plots, as inline SVG."""

import html
from collections.abc import Sequence

from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.results import wilson_interval

_WIDTH, _HEIGHT = 340, 205
_LEFT, _RIGHT = 58, 326
_RATE_TOP, _RATE_BOTTOM = 10, 90
_FIRST_ROW, _ROW_HEIGHT, _SCATTER = 112, 19, 11
_ROWS = ("success", "failure", "timeout", "error")
_MOST_BINS, _EPISODES_A_BIN = 8, 15
_MOST_DOTS = 1000  # In one row. The rates count every episode.


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html.escape(text)}</text>'


def _height_of(rate: float) -> float:
    return _RATE_BOTTOM - rate * (_RATE_BOTTOM - _RATE_TOP)


def _rates(shares: Sequence[tuple[float, EpisodeResult]]) -> list[str]:
    """The success rate in equal parts of the range, each with its interval."""
    count = max(1, min(_MOST_BINS, len(shares) // _EPISODES_A_BIN))
    bins: list[list[bool]] = [[] for _ in range(count)]
    for share, episode in shares:
        bins[min(int(share * count), count - 1)].append(episode.outcome == "success")
    parts, width = [], (_RIGHT - _LEFT) / count
    for rate in (0.0, 0.5, 1.0):
        parts.append(f'<path class="grid" d="M{_LEFT} {_height_of(rate)}H{_RIGHT}"/>')
        parts.append(_label(_LEFT - 8, _height_of(rate) + 4, f"{rate:.0%}", "end"))
    for index, members in enumerate(bins):
        if members:
            low, high = map(_height_of, wilson_interval(sum(members), len(members)))
            left, level = _LEFT + index * width + 1, _height_of(sum(members) / len(members))
            parts.append(
                f'<rect class="interval" x="{left:.1f}" y="{high:.1f}" width="{width - 2:.1f}"'
                f' height="{low - high:.1f}"><title>{sum(members)} of {len(members)}</title></rect>'
                f'<path class="rate" d="M{left:.1f} {level:.1f}h{width - 2:.1f}"/>'
            )
    return parts


def _dots(name: str, shares: Sequence[tuple[float, EpisodeResult]]) -> list[str]:
    """A row for each outcome, in which its episodes are scattered so that they hide few others."""
    parts = []
    for row, outcome in enumerate(_ROWS):
        middle = _FIRST_ROW + row * _ROW_HEIGHT
        parts.append(_label(_LEFT - 8, middle + 4, outcome, "end"))
        own = [pair for pair in shares if pair[1].outcome == outcome]
        for index, (share, episode) in enumerate(own[:_MOST_DOTS]):
            x, y = _LEFT + share * (_RIGHT - _LEFT), middle + (index * 0.618 % 1 - 0.5) * _SCATTER
            parts.append(
                f'<circle class="{outcome}" cx="{x:.1f}" cy="{y:.1f}" r="2.4">'
                f"<title>seed {episode.seed}: {episode.drawn[name]:.4g}</title></circle>"
            )
    return parts


def plot(name: str, episodes: Sequence[EpisodeResult]) -> str:
    """The outcomes against one drawn value."""
    episodes = [episode for episode in episodes if name in episode.drawn]
    values = [episode.drawn[name] for episode in episodes]
    low, high = min(values), max(values)
    shares = [
        ((value - low) / (high - low) if high > low else 0.5, episode)
        for value, episode in zip(values, episodes, strict=True)
    ]
    ticks = ((_LEFT, low, "start"), ((_LEFT + _RIGHT) / 2, (low + high) / 2, "middle"))
    axis = [
        _label(x, _HEIGHT - 8, f"{value:.3g}", anchor)
        for x, value, anchor in (*ticks, (_RIGHT, high, "end"))
    ]
    axis.append(f'<path class="grid" d="M{_LEFT} {_HEIGHT - 23}H{_RIGHT}"/>')
    caption = html.escape(name)
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        f' role="img" aria-label="Outcomes against {caption}">'
        f"{''.join((*_rates(shares), *_dots(name, shares), *axis))}</svg></figure>"
    )
