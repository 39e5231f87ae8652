"""Why a Garble episode went as it did."""
