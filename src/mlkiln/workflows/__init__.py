"""What each command does from start to end. These are sequences; the rules are in the packages below."""
