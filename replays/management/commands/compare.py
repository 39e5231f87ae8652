import json
from argparse import ArgumentParser
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from engine.comparison import sheets
from engine.comparison.bots import MAX_EPISODES, BotComparison
from engine.comparison.outcomes import Outcome
from engine.comparison.report import report
from engine.comparison.results import Report
from engine.events import Json
from engine.registry import GAMES
from replays.db import database_prepare
from replays.entrants import Entrant
from replays.links import link, site_url
from replays.live.play import hold_deadline
from replays.management.base import (
    SiteCommand,
    add_episode_arguments,
    dials_from,
    limits_from,
    names,
    whole_number,
)
from replays.management.batches import batch_exit, batch_play
from replays.management.terminal import print_table, printable, progress_bar
from replays.models.comparisons import Comparison
from replays.selectors.comparison_plans import (
    Origin,
    Proposal,
    comparison_proposed,
    origin_parts,
    plan_estimate,
    plan_named,
)
from replays.selectors.comparisons import comparison_json, comparison_report, comparison_setup
from replays.selectors.episodes import episode_named
from replays.selectors.spending import dollars
from replays.services.comparisons import DEFAULT_SEEDS, ComparisonProgramme, comparison_create
from replays.services.matches import position_of
from replays.services.people import site_owner
from replays.services.seating import entrants_named

DEFAULT_UNSTORED_SEEDS = 100


class Command(SiteCommand):
    help = "Play candidates on the same seeds against the same field, and say which is better."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_episode_arguments(parser)
        parser.add_argument(
            "candidates",
            nargs="+",
            metavar="CANDIDATE",
            help="two or more bots, policies (NAME or NAME:3) or prompt files; @MODEL may follow",
        )
        parser.add_argument(
            "--field",
            type=names,
            default=[],
            metavar="X,Y,…",
            help="who fills the other seats, in this order and over again (default: the game's "
            "default bot, or with --from, those who sat there)",
        )
        parser.add_argument(
            "--seeds",
            type=whole_number,
            metavar="N",
            help=f"play seeds 0 to N−1, or with --from, N tries (default: "
            f"{DEFAULT_UNSTORED_SEEDS}, or {DEFAULT_SEEDS} if the episodes are stored)",
        )
        parser.add_argument("--self-play", action="store_true", help="each fills the table")
        parser.add_argument(
            "--from", metavar="ID:ROUND", help="each takes one seat of this position (round from 1)"
        )
        parser.add_argument(
            "--seat",
            default="",
            help="with --from: an alias, or a number from 1 (default: the first seat played by a "
            "candidate's policy, or else by any model, or else by a candidate bot, or else seat 1)",
        )
        parser.add_argument("--store", action="store_true", help="keep even bots' episodes")
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def handle(self, **options: Any) -> None:
        bots = GAMES[options["game"]].bots
        only_bots = all(name in bots for name in options["candidates"] + options["field"])
        stored = not only_bots or options["store"] or options["public"]
        if not stored and options["from"] is None:
            self.play_unstored(self.propose(options, None), options)
            return
        database_prepare()
        with transaction.atomic():  # a refusal leaves no new policy behind
            owner = site_owner()
            proposal = self.propose(options, owner)
            stored = stored or any(entrant.version for entrant in proposal.plan.field)
            comparison = self.create(proposal, options, owner) if stored else None
        if comparison:
            self.play_stored(comparison, options)
        else:
            self.play_unstored(proposal, options)

    def propose(self, options: dict[str, Any], owner: User | None) -> Proposal:
        game, origin = GAMES[options["game"]], None
        if options["from"] is not None:
            reference, round_index = origin_parts(options["from"])
            origin = Origin(episode_named(reference), round_index)

        def entrants(option: str) -> list[Entrant]:
            if not owner:
                return [Entrant.of_bot(name) for name in options[option]]
            return entrants_named(game, options[option], owner=owner, files=True, field=option)

        return comparison_proposed(
            game=game,
            candidates=entrants("candidates"),
            field=entrants("field"),
            self_play=options["self_play"],
            rounds=options["rounds"],
            dials=dials_from(options),
            origin=origin,
            seat=options["seat"],
            owner=owner,
        )

    def play_unstored(self, proposal: Proposal, options: dict[str, Any]) -> None:
        plan, parent = plan_named(proposal.plan), proposal.parent
        seeds = DEFAULT_UNSTORED_SEEDS if options["seeds"] is None else options["seeds"]
        plan.check_size(seeds, MAX_EPISODES, "a comparison")
        setup = sheets.setup(plan, proposal.stand_ins)
        self.say(setup)
        bots = BotComparison(plan, position_of(parent, plan.first_round).events if parent else ())
        outcomes: dict[int, dict[int, Outcome]] = {}
        try:
            with progress_bar() as progress:
                played = progress.track(bots.outcomes(seeds), seeds, description=plan.units.title())
                outcomes.update(enumerate(played))
        except KeyboardInterrupt:
            self.say(f"Interrupted after {plan.counted(len(outcomes))}.")
        result = report(plan, plan.candidates, outcomes, bots.events)
        if options["json"]:
            self.print_json(asdict(result) | {"setup": setup})
        else:
            self.print_report(result, plan.unit)
        if len(outcomes) < seeds:
            raise KeyboardInterrupt

    def create(self, proposal: Proposal, options: dict[str, Any], owner: User) -> Comparison:
        seeds = DEFAULT_SEEDS if options["seeds"] is None else options["seeds"]
        limits = limits_from(options)
        comparison = comparison_create(
            proposal=proposal,
            seeds=seeds,
            owner=owner,
            public=options["public"],
            held_until=hold_deadline(),
            **limits,
        )
        self.say(comparison_setup(comparison))
        if estimate := plan_estimate(proposal.plan, seeds, **limits):
            self.say(str(estimate), *estimate.warnings)
        return comparison

    def play_stored(self, comparison: Comparison, options: dict[str, Any]) -> None:
        address = link(comparison.get_absolute_url())
        self.say(f"Follow, stop or extend it at {address}")
        batch_play(ComparisonProgramme, comparison)
        if options["json"]:
            self.print_json(comparison_json(comparison, costs=True))
        else:
            result = comparison_report(comparison, costs=True, site=site_url())
            self.print_report(result, comparison.plan.unit, comparison.spent_usd)
            self.stdout.write(address)
        batch_exit(comparison)

    def print_json(self, document: Json) -> None:
        self.stdout.write(json.dumps(document, allow_nan=False))

    def print_report(self, result: Report, unit: str, spent_usd: float = 0) -> None:
        tables = [sheets.means_sheet(result), sheets.differences_sheet(result)]
        if result.seeds:
            tables += [sheets.seats_sheet(result), sheets.rates_sheet(result)]
        for sheet in tables:
            print_table(sheet.headings, sheet.rows)
            self.stdout.write("")
        lines = []
        for pair in filter(attrgetter("furthest"), result.differences):
            lines.append(f"Where {pair.a} and {pair.b} differ most:")
            for it in pair.furthest:
                lines.append(f"  {unit.title()} {it.seed}, {it.difference:+.3f}. {it.text}")
                lines += [f"    {url}" for url in (it.a_url, it.b_url) if url]
            lines.append("")
        lines += [f"{unit.title()} {it.seed}: {it.problem} {it.url or ''}" for it in result.dropped]
        if spent_usd:
            own = ", ".join(f"{it.name} {dollars(it.cost_usd or 0)}" for it in result.candidates)
            lines.append(f"Spent {dollars(spent_usd)} in all. In the episodes that count: {own}.")
        for line in (*lines, *result.cautions, result.verdict):
            self.stdout.write(printable(line))
