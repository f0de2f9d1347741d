select anchorline_read_settings() as settings
