# Begins the names of the threads in `replays.db`, and is their name in pg_stat_activity.
LOOP_THREADS = "babelsite-loop"
