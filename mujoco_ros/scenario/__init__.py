"""What a server does with `randomize` and `scenario`: it sets each episode up, and judges it."""
