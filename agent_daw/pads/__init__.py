"""What the pads and buttons do: gestures given their meaning, and the built-in behaviours."""
