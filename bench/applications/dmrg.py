"""TeNPy: DMRG, bond 200"""

from tenpy import MPS, SpinChain, TwoSiteDMRGEngine

model = SpinChain({"L": 24, "S": 1, "conserve": None})
state = MPS.from_lat_product_state(model.lat, [["up"], ["down"]])
TwoSiteDMRGEngine(state, model, {"trunc_params": {"chi_max": 200}, "max_sweeps": 2, "max_trunc_err": 1}).run()
