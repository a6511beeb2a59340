"""Devices that let players commit: programs, mediators, a trusted centre and rankings."""
