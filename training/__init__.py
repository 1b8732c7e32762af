"""Train the weights that `agent_daw.flight.detect` ships."""
