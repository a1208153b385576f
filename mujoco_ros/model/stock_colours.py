"""The colours that Gazebo's own material names stand for."""

Colour = tuple[float, ...]  # Red, green, blue and opacity, from 0 to 1.

_PLAIN = {
    "black": (0.0, 0.0, 0.0),
    "flatblack": (0.1, 0.1, 0.1),
    "darkgrey": (0.175, 0.175, 0.175),
    "grey": (0.7, 0.7, 0.7),
    "white": (1.0, 1.0, 1.0),
    "red": (1.0, 0.0, 0.0),
    "redbright": (0.87, 0.26, 0.07),
    "orange": (1.0, 0.51, 0.05),
    "yellow": (1.0, 1.0, 0.0),
    "zincyellow": (0.97, 0.95, 0.21),
    "darkyellow": (0.7, 0.7, 0.0),
    "gold": (0.8, 0.65, 0.12),
    "green": (0.0, 1.0, 0.0),
    "turquoise": (0.0, 1.0, 1.0),
    "skyblue": (0.13, 0.44, 0.7),
    "blue": (0.0, 0.0, 1.0),
    "indigo": (0.33, 0.0, 0.5),
    "purple": (1.0, 0.0, 1.0),
    "darkmagenta": (0.6, 0.0, 0.6),
    # Gazebo has pictures for these, and we have one colour in their place.
    "wood": (0.65, 0.47, 0.28),
    "woodfloor": (0.6, 0.42, 0.25),
    "woodpallet": (0.72, 0.6, 0.42),
    "bricks": (0.6, 0.3, 0.22),
    "grass": (0.3, 0.45, 0.18),
    "road": (0.25, 0.25, 0.25),
    "paintedwall": (0.85, 0.84, 0.8),
    "ceilingtiled": (0.8, 0.8, 0.78),
}


def stock_colour(name: str) -> Colour | None:
    """Of a name such as `Gazebo/Red`, `Gazebo/RedGlow` or `Gazebo/RedTransparent`."""
    maker, _, word = name.strip().lower().replace("gray", "grey").partition("/")
    plain = _PLAIN.get(word.removesuffix("glow").removesuffix("transparent"))
    if maker != "gazebo" or plain is None:
        return None
    return (*plain, 0.5 if word.endswith("transparent") else 1.0)
