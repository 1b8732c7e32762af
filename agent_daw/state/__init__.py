"""The one immutable state, the events that change it, and the pure reducers between them."""
