"""Integray's JS Mapper."""
