"""The wiring: it opens the sources, hands targets to dispatch, and paints the sinks."""
