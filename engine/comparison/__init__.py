"""Whether one player is better than another: what to play, and what the results say."""
