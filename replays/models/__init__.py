from replays.models import calls, comparisons, episodes, league, library, policies, site, tokens

__all__ = ["calls", "comparisons", "episodes", "league", "library", "policies", "site", "tokens"]
