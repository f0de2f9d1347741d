{{ config(pre_hook="{{ anchorline.settle_releases() }}") }}

select anchorline_read_settings() as settings
