"""/map: one page with no script and nothing to fetch, holding the graph and the timeline."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from itertools import groupby
from textwrap import wrap
from typing import Any
from unicodedata import east_asian_width

from domain.links import Link, LinkKind
from domain.memory import ALL_TYPES, LIVE, RECALLABLE
from domain.messages import Document
from domain.user import User
from handlers.search import themes
from handlers.search.index import SearchIndex
from handlers.turn import Job, Turn, refusal
from handlers.wording.words import Words
from storage.cards import Card
from understanding.recall.subjects import projects_in
from understanding.text import fold

MOST_IN_GRAPH, MOST_IN_TIMELINE = 80, 2000
COLUMNS, CELL_WIDTH, CELL_HEIGHT = 3, 120, 72  # three labels across can still be read on a phone
LINE_WIDTH = 16  # in half-width characters


@dataclass(frozen=True)
class Node:
    kind: str  # a memory's type, "name" or "theme"
    label: str
    number: int | None = None


async def prepare(user: User, index: SearchIndex, now: datetime) -> Job:
    cards = sorted(index.cards_of(ALL_TYPES, RECALLABLE), key=lambda card: (card.said_at, card.id), reverse=True)
    if not cards:
        return refusal("map_empty")
    words = Words.of(user, now)
    html = await asyncio.to_thread(_page, cards, await themes.links_of(user), words)

    async def send(turn: Turn) -> None:
        turn.reply.file = Document(name=f"kept-map-{words.today}.html", text=html)
        turn.reply.tell("map_sent")

    return send


def _edges(cards: list[Card], links: list[Link]) -> list[tuple[Node, Node, str]]:
    nodes = {card.id: Node(card.type, card.text, card.number) for card in cards}
    # A theme is drawn as the memory at its centre.
    centres = {link.target for link in links if link.kind is LinkKind.THEME and link.source in nodes} & nodes.keys()
    nodes |= {key: Node(f"{nodes[key].kind} theme", nodes[key].label, nodes[key].number) for key in centres}
    names: dict[str, Node] = {}
    edges = [
        (nodes[card.id], names.setdefault(fold(name), Node("name", name)), "names")
        for card in cards
        for name in (*card.people, *projects_in(card.text))[:5]
    ]
    edges += [
        (nodes[card.id], nodes[card.part_of], "names") for card in cards if card.part_of in nodes and card.part_of
    ]
    drawn = (link for link in links if link.source != link.target and {link.source, link.target} <= nodes.keys())
    return edges + [(nodes[link.source], nodes[link.target], link.kind) for link in drawn]


def _clusters(edges: list[tuple[Node, Node, str]]) -> list[dict[str, Any]]:
    """Each laid out by springs, then snapped to a grid so that no two labels overlap."""
    import networkx

    graph: networkx.Graph[Node] = networkx.Graph()
    graph.add_edges_from((one, other, {"kind": kind}) for one, other, kind in edges)
    clusters = []
    for members in sorted(networkx.connected_components(graph), key=len, reverse=True):
        cluster = graph.subgraph(members)
        spots = networkx.spring_layout(cluster, seed=1)
        down, at = sorted(spots, key=lambda node: spots[node][1]), {}
        if len(down) == COLUMNS:  # in one row, a line between the outer two would run through the third
            hub = max(down, key=lambda node: len(cluster[node]))
            rows = [[hub], [node for node in down if node is not hub]]
        else:
            rows = [down[start : start + COLUMNS] for start in range(0, len(down), COLUMNS)]
        for row, nodes in enumerate(rows):
            for column, node in enumerate(sorted(nodes, key=lambda node: spots[node][0])):
                at[node] = (column + 0.5) * COLUMNS * CELL_WIDTH / len(nodes), (row + 0.5) * CELL_HEIGHT
        clusters.append(
            {
                "height": len(rows) * CELL_HEIGHT,
                "nodes": [(node, *spot, _two_lines(node.label)) for node, spot in at.items()],
                "edges": [(*at[one], *at[other], cluster[one][other]["kind"]) for one, other in cluster.edges],
            }
        )
    return clusters


def _two_lines(label: str) -> list[str]:
    is_wide = sum(east_asian_width(character) in "WF" for character in label[:40]) > 2
    width = LINE_WIDTH // 2 if is_wide else LINE_WIDTH
    lines = wrap(label[:60], width) or [""]
    return lines if len(lines) <= 2 else [lines[0], lines[1][: width - 1] + "…"]


def _page(cards: list[Card], links: list[Link], words: Words) -> str:
    from jinja2 import Environment

    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        files(__package__).joinpath("map.html").read_text("utf-8")
    )
    days = groupby(cards[:MOST_IN_TIMELINE], key=lambda card: card.said_at.astimezone(words.zone).date())
    return template.render(
        words=words,
        width=COLUMNS * CELL_WIDTH,
        clusters=_clusters(_edges([card for card in cards if card.status in LIVE][:MOST_IN_GRAPH], links)),
        days=[(words.dated(day), list(said)) for day, said in days],
        older=max(0, len(cards) - MOST_IN_TIMELINE),
    )
