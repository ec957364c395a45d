"""The recurrent networks: feedback on eta3, and forecasts. All but `results` needs the extra `deep`."""
