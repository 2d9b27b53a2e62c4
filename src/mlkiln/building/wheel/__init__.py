"""Makes an unpacked wheel self-contained, tags it, and packs it."""
