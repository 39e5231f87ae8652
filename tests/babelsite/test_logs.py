import logging

from babelsite.logs import SeldomRepeated


def test_a_warning_is_given_once_for_all_matches_and_every_error_is_kept(caplog):
    logger = logging.getLogger(__name__)
    logger.addFilter(SeldomRepeated())
    for episode in 1, 2:
        logger.warning("Episode %d waits", episode)
        logger.error("Episode %d crashed", episode)
    assert caplog.messages == ["Episode 1 waits", "Episode 1 crashed", "Episode 2 crashed"]
