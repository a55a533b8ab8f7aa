//===- Context.c - Loading a model on a GPU -------------------------------===//

#include "Context.h"

#include <stdlib.h>

static int loadKernels(struct ingot_gpu_context *context) {
  const struct Program *program = context->program;
  struct Driver *driver = &context->driver;
  if (program->kernelCount == 0)
    return INGOT_OK;
  Module module;
  int status = loadCode(driver, &module, program->code, program->codeBytes);
  if (!status)
    context->module = module;
  for (int64_t i = 0; i < program->kernelCount && !status; ++i)
    status = check(driver, driver->findKernel(&context->kernels[i], module,
                                              program->kernelNames[i]));
  return status;
}

static int uploadWeights(struct ingot_gpu_context *context) {
  const struct Program *program = context->program;
  struct Driver *driver = &context->driver;
  if (program->weightBytes == 0)
    return INGOT_OK;
  DeviceAddress weights;
  int status = check(driver, driver->allocate(&weights, program->weightBytes));
  if (status)
    return status;
  context->weights = weights;
  status = check(driver, driver->upload(weights, (HostSource)program->weights,
                                        program->weightBytes, context->stream));
  // A call may come on any stream.
  return status ? status : check(driver, driver->synchronize(context->stream));
}

/// Records only what it did acquire, since a failed call may leave any value.
static int load(struct ingot_gpu_context *context) {
  struct Driver *driver = &context->driver;
  Stream stream;
  int status = check(driver, driver->createStream(&stream, kNonBlockingStream));
  if (status)
    return status;
  context->stream = stream;
  status = loadKernels(context);
  return status ? status : uploadWeights(context);
}

EXPORTED int ingot_gpu_create(int32_t device,
                              struct ingot_gpu_context **created) {
  return ingot_gpu_create_ex(device, created, NULL);
}

EXPORTED int ingot_gpu_create_ex(int32_t device,
                                 struct ingot_gpu_context **created,
                                 int *driverError) {
  int unwanted;
  if (!driverError)
    driverError = &unwanted;
  *driverError = 0;
  if (!created)
    return INGOT_ERROR_NULL_ARGUMENT;
  *created = NULL;
  const struct Program *program = &ingot_gpu_program;
  struct ingot_gpu_context *context =
      calloc(1, sizeof *context + program->kernelCount * sizeof(Kernel));
  if (!context)
    return INGOT_ERROR_OUT_OF_MEMORY;
  context->program = program;
  struct Driver *driver = &context->driver;
  int status =
      openDriver(driver, device, program->descriptor->gpu->architecture);
  if (status) {
    *driverError = (int)driver->error;
    free(context);
    return status;
  }

  struct Device previous;
  status = enterDevice(driver, &previous);
  if (!status) {
    status = load(context);
    leaveDevice(driver, &previous);
  }
  if (status) {
    *driverError = (int)driver->error;
    ingot_gpu_destroy(context);
    return status;
  }
  *created = context;
  return INGOT_OK;
}

EXPORTED void ingot_gpu_destroy(struct ingot_gpu_context *context) {
  if (!context)
    return;
  // No failure stops this: what follows may still be freed.
  struct Driver *driver = &context->driver;
  struct Device previous;
  int notEntered = enterDevice(driver, &previous);
  if (context->hostCall)
    destroyHostCall(driver, context->hostCall);
  if (context->weights)
    driver->release(context->weights);
  if (context->module)
    driver->unloadModule(context->module);
  if (context->stream)
    driver->destroyStream(context->stream);
  if (!notEntered)
    leaveDevice(driver, &previous);
  closeDevice(driver);
  free(context);
}

EXPORTED int ingot_gpu_driver_error(const struct ingot_gpu_context *context) {
  return context ? (int)context->driver.error : 0;
}
