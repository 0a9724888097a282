// SPDX-License-Identifier: GPL-2.0-only

#ifndef ROCE_DCQCN_H
#define ROCE_DCQCN_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-pool.h"
#include "ns3/roce-rate-control.h"

namespace ns3
{

/**
 * @ingroup mrc
 * DCQCN (Zhu et al., SIGCOMM 2015), as published and as the HPCC family of simulators runs it.
 *
 * The sender keeps alpha, a moving average of how often it is notified of congestion. It cuts its
 * rate by the share alpha / 2, and then climbs back towards a target rate: first by halving the
 * distance (fast recovery), then by raising the target in additive and in hyper steps.
 *
 * There are two forms. In the published one the receiver spaces its congestion notifications, and
 * the sender cuts the rate on each. In the periodic one every ECN mark brings a notification, and
 * the sender cuts at most once in each period. No timer is a simulator event: each hook first
 * applies the timers that have expired since the last.
 */
class Dcqcn : public RoceRateControl, public mrc::Pooled
{
  public:
    /// Parameter sets in use in the field.
    enum Preset
    {
        PAPER,    ///< The published algorithm and values
        HTSIM,    ///< The published algorithm, with steps of 1/20 and 1/10 of the line rate
        HPCC,     ///< The periodic form, as in HPCC's evaluation
        CONWEAVE, ///< The periodic form, as in ConWeave's
        SIMAI,    ///< The periodic form with a window that follows the rate, as in SimAI
    };

    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<RoceRateControl> Fork() override;
    void Init(DataRate lineRate, Time baseRtt) override;
    double OnSend(Time now, uint32_t bytes) override;
    void OnCnp(Time now) override;
    uint64_t GetWindow() const override;
    uint64_t GetWindowPackets(uint32_t pmtu) const override;
    Time GetCnpInterval() const override;
    uint32_t GetAckInterval() const override;

  private:
    struct Settings
    {
        Preset preset;
        double gain;
        Time alphaPeriod;
        Time cutInterval;
        Time increasePeriod;
        DataRate additiveStep;
        DataRate hyperStep;
        DataRate minRate;
    };

    struct Parameters
    {
        bool periodic; ///< The periodic form, and not the published one
        mrc::Picos alphaPeriod;
        mrc::Picos cutInterval;
        mrc::Picos increasePeriod;
        uint64_t increaseBytes; ///< The rate also rises after this many bytes; 0 if it does not
        uint32_t fastRecoverySteps;
        double additiveStep;
        double hyperStep;
        double minRate;
        /// Whether the bytes in flight are limited to the rate times the base round trip.
        bool windowed;
        bool capsTarget; ///< Whether the target rate, like the rate, stops at the line rate
    };

    /// A preset's values for a line rate.
    static Parameters ParametersOf(Preset preset, double lineRate);
    /// The preset's values for a line rate, with the attributes that override them.
    Parameters Resolve(double lineRate) const;
    /// Apply, in order, the cuts and increases whose timers have expired by now.
    void CatchUp(mrc::Picos now);
    /// Apply the alpha timer's periods that have ended by now.
    void UpdateAlpha(mrc::Picos now);
    void Cut(mrc::Picos now);
    void Increase();

    Settings m_settings{};
    Parameters m_parameters{};
    double m_rate{0};
    double m_target{0};
    double m_alpha{1};
    mrc::Picos m_baseRtt{0};
    uint64_t m_bytes{0};
    mrc::Picos m_firstCnp{mrc::NEVER};
    mrc::Picos m_alphaAt{mrc::NEVER}; ///< This and the next two: when each timer next expires
    mrc::Picos m_cutAt{mrc::NEVER};
    mrc::Picos m_increaseAt{mrc::NEVER};
    uint32_t m_timerStage{0}; ///< Increases by the timer since the last cut
    uint32_t m_byteStage{0};  ///< Increases by the byte counter since the last cut
    bool m_notified{false};   ///< Whether a notification has come in this alpha period
};

} // namespace ns3

#endif // ROCE_DCQCN_H
