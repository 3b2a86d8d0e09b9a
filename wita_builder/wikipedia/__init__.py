"""From a Wikipedia dump to the leads of its articles, as a reader sees them."""
