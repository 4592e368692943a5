"""Pictures of behaviour over time: state diagrams and waveforms."""
