#include "store/logins/module.h"

using namespace landfall;

extern "C" const LoginModule landfall_logins_module{in_module::read_aws_profile, in_module::keys_from_process,
                                                    in_module::keys_from_container, in_module::keys_from_instance,
                                                    in_module::entra_token};
