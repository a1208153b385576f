"""`report.html`: one file, without scripts or links, that shows the results of an evaluation."""

import base64
import shlex
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.plots import plot
from mujoco_ros.episodes.results import Results

_MOST_PLOTS = 100
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src data:"


def headline(results: Results) -> str:
    low, high = results.interval
    return (
        f"{results.outcomes['success']} of {len(results.episodes)} episodes succeeded;"
        f" 95% interval {low:.1%} to {high:.1%}"
    )


def _summary(results: Results) -> str:
    counts = {name: count for name, count in results.outcomes.items() if count}
    bar = "".join(f'<span class="{name}" style="flex: {n}"></span>' for name, n in counts.items())
    legend = " ".join(f'<b class="{name}">{count} {name}</b>' for name, count in counts.items())
    cut_off = "" if results.complete else " The run was cut off; the same command resumes it."
    return (
        f'<header><p><b id="rate">{results.success_rate:.1%}</b> {headline(results)}.{cut_off}</p>'
        f'<div class="bar">{bar}</div><div class="legend">{legend}</div></header>'
    )


def _plots(episodes: Sequence[EpisodeResult]) -> str:
    names = list(dict.fromkeys(name for episode in episodes for name in episode.drawn))
    if not names:
        return ""
    left_out = len(names) - _MOST_PLOTS
    more = f" results.json has {left_out} more values." if left_out > 0 else ""
    figures = "".join(plot(name, episodes) for name in names[:_MOST_PLOTS])
    return (
        "<h2>Outcomes against the randomised values</h2><p>Above: the success rate in each part of"
        f" the range, with its 95% interval. Below: a dot for each episode.{more}</p>"
        f'<div class="cards">{figures}</div>'
    )


def _command(episode: EpisodeResult, folder: Path) -> str:
    if episode.recording is None:
        return ""
    words = shlex.join(["mujoco-ros", "replay", str(folder / episode.recording)])
    return f'<code class="command">{escape(words)}</code>'


def _reason(episode: EpisodeResult) -> str:
    where = f" See {episode.log}." if episode.reason and episode.log else ""
    return f"<p>{escape(episode.reason.rstrip('.'))}.{escape(where)}</p>" if episode.reason else ""


def _card(episode: EpisodeResult, video: Path, folder: Path) -> str:
    content = base64.b64encode(video.read_bytes()).decode()
    return (
        f'<figure><figcaption>Seed {episode.seed}: <span class="{episode.outcome}">'
        f"{episode.outcome}</span> at {episode.time:g} s</figcaption>"
        f'<video autoplay controls muted loop src="data:video/mp4;base64,{content}"></video>'
        f"{_reason(episode)}{_command(episode, folder)}</figure>"
    )


def _table(episodes: Sequence[EpisodeResult], folder: Path) -> str:
    rows = "".join(
        f'<tr><td>{episode.seed}</td><td class="{episode.outcome}">{episode.outcome}</td>'
        f"<td>{episode.time:g} s</td><td>{_reason(episode)}{_command(episode, folder)}</td></tr>"
        for episode in episodes
    )
    return (
        f"<table><tr><th>seed</th><th>outcome</th><th>time</th><th>replay</th></tr>{rows}</table>"
    )


def _failures(episodes: Sequence[EpisodeResult], videos: Mapping[int, Path], folder: Path) -> str:
    failed = [episode for episode in episodes if episode.outcome != "success"]
    if not failed:
        return ""
    cards = "".join(_card(one, videos[one.seed], folder) for one in failed if one.seed in videos)
    rest = [episode for episode in failed if episode.seed not in videos]
    others = f"<details open><summary>{len(rest)} without a video</summary>"
    others += f"{_table(rest, folder)}</details>"
    return (
        "<h2>Episodes that did not succeed</h2><p>Add <code>--publish</code> to a command to"
        " watch it in a viewer, or <code>--video CAMERA=out.mp4</code> for a video.</p>"
        f'<div class="cards">{cards}</div>{others if rest else ""}'
    )


def _facts(results: Results) -> str:
    facts = {
        "config": results.config,
        "settings": " ".join(f"{key}:={value}" for key, value in results.settings.items()),
        "policy": results.policy,
        "command": results.command,
        "versions": ", ".join(f"{name} {number}" for name, number in results.versions.items()),
    }
    rows = (
        f"<tr><th>{name}</th><td><code>{escape(text)}</code></td></tr>"
        for name, text in facts.items()
        if text
    )
    return f"<h2>The run</h2><table>{''.join(rows)}</table>"


def report(results: Results, videos: Mapping[int, Path], folder: Path) -> str:
    """`videos` are by seed. `folder` is that of the results."""
    title = escape(results.scenario.instruction or Path(results.config).name)
    style = Path(__file__).with_name("report.css").read_text()
    episodes = results.episodes
    parts = (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{style}</style></head><body><h1>{title}</h1>",
        _summary(results),
        _plots(episodes),
        _failures(episodes, videos, folder),
        _facts(results),
        f"<details><summary>All episodes</summary>{_table(episodes, folder)}</details>",
        "</body></html>\n",
    )
    return "\n".join(parts)
