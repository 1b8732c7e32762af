"""What the player configures: the `BridgeConfig`, and the layout of pads that follows from it."""
