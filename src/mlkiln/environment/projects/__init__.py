"""From a repository to a request that can be met: its lists, its README, its imports and its date."""
