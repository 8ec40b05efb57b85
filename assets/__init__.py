"""Game descriptions, bundled policies and adversarial directions."""

from pathlib import Path

FOLDER = Path(__file__).parent
