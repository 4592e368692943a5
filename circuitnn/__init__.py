"""circuitnn"""
