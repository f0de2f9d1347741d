select anchorline_recall_ledger() as ledger
