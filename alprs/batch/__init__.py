"""Reading many inputs: finding and naming them, and sharing them among workers."""
