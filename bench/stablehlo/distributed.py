"""Run what `tupelo dump --format stablehlo --partitions 2` writes on XLA's distributed run time, in
two processes on this machine, and compare each one's share of the results with `tupelo run`."""

import argparse
import socket
import subprocess
import sys
from pathlib import Path

import jax
import jax.extend.backend
import numpy as np
import runners

PROCESSES = 2


def work(options: argparse.Namespace) -> int:
    jax.config.update("jax_enable_x64", True)
    jax.distributed.initialize(
        options.coordinator,
        PROCESSES,
        options.process,
        coordinator_bind_address=options.coordinator,
    )
    text = runners.invoke(
        options.tupelo,
        "dump",
        *options.files,
        "--format",
        "stablehlo",
        "--partitions",
        str(PROCESSES),
    )

    devices = np.array(jax.devices())
    compile_options = jax.extend.backend.get_compile_options(1, PROCESSES, devices.reshape(1, -1))
    compile_options.executable_build_options.use_spmd_partitioning = True
    compile_options.executable_build_options.use_shardy_partitioner = True
    program = jax.extend.backend.get_backend().compile_and_load(
        text, list(devices), compile_options
    )

    def sharding(annotation: object) -> jax.sharding.NamedSharding:
        tiles = list(annotation.tile_assignment_dimensions)  # type: ignore[attr-defined]
        spec = jax.P(*("parts" if count > 1 else None for count in tiles))
        return jax.sharding.NamedSharding(jax.sharding.Mesh(devices, "parts"), spec)

    args = [np.load(path) for path in options.files[1:]]
    placed = [
        jax.make_array_from_callback(arg.shape, sharding(annotation), arg.__getitem__)
        for arg, annotation in zip(args, program.get_parameter_shardings(), strict=True)
    ]
    shares = program.execute_sharded(placed).disassemble_into_single_device_arrays()

    failed = False
    wholes = runners.run_files(options.tupelo, options.device, options.files)
    for index, annotation in enumerate(program.get_output_shardings()):
        whole, share = wholes[index], np.asarray(shares[index][0])
        part = sharding(annotation).devices_indices_map(whole.shape)[jax.local_devices()[0]]
        fault = runners.difference(share, np.asarray(whole[part]), slack=64)
        where = f"process {options.process}, result {index}"
        print(f"{where}: {share.shape} of {whole.shape}: {fault or 'right'}")
        failed |= fault is not None
    return int(failed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="a program, then its .npy arguments")
    parser.add_argument("--tupelo", default="build/tupelo")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--coordinator", help=argparse.SUPPRESS)
    parser.add_argument("--process", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.coordinator:
        return work(options)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [sys.executable, *sys.argv, "--coordinator", address, "--process"]
    workers = [subprocess.Popen([*command, str(index)]) for index in range(PROCESSES)]
    return int(any([worker.wait() for worker in workers]))


if __name__ == "__main__":
    sys.exit(main())
